<?xml version="1.0" encoding="UTF-8"?>
<quiz identifier="{{ quiz_id }}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
<title>Exam {{ exam.id }}</title>
<quiz_type>assignment</quiz_type>
<points_possible>{{ exam.templates | length }}</points_possible>
<time_limit>{{ exam.minutes }}</time_limit>
<allowed_attempts>1</allowed_attempts>
<hide_results>always</hide_results>
<show_correct_answers>false</show_correct_answers>
<available>false</available>
</quiz>
