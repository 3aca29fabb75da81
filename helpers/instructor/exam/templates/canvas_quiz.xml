<?xml version="1.0" encoding="UTF-8"?>
{% macro field(label, entry) %}
<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>
{% endmacro %}
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ quiz_id }}" title="Exam {{ exam.id }}">
<qtimetadata>{{ field("qmd_timelimit", exam.minutes) }}{{ field("cc_maxattempts", 1) }}</qtimetadata>
<section ident="root_section">
{% for _ in exam.templates %}
{% set number = loop.index %}
<section ident="{{ quiz_id }}_{{ number }}" title="Question {{ number }}">
<selection_ordering><selection>
<selection_number>1</selection_number>
<selection_extension><points_per_item>1</points_per_item></selection_extension>
</selection></selection_ordering>
{% for questions in exam.variants %}
{% set question = questions[number - 1] %}
<item ident="{{ quiz_id }}_{{ number }}_{{ loop.index }}" title="Question {{ number }}, variant {{ loop.index }}">
<itemmetadata><qtimetadata>
{{ field("question_type", "multiple_choice_question") }}{{ field("points_possible", 1) }}
</qtimetadata></itemmetadata>
<presentation>
<material><mattext texttype="text/html">{{ question.render_stem() }}</mattext></material>
<response_lid ident="response1" rcardinality="Single"><render_choice>
{% for choice in question.choices %}
<response_label ident="{{ letters[loop.index0] }}"><material><mattext texttype="text/html">{{ choice.render() }}</mattext></material></response_label>
{% endfor %}
</render_choice></response_lid>
</presentation>
<resprocessing>
<outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>
{% for choice in question.choices %}
{% if choice.is_correct %}
<respcondition continue="No">
<conditionvar><varequal respident="response1">{{ letters[loop.index0] }}</varequal></conditionvar>
<setvar action="Set" varname="SCORE">100</setvar>
</respcondition>
{% endif %}
{% endfor %}
</resprocessing>
</item>
{% endfor %}
</section>
{% endfor %}
</section>
</assessment>
</questestinterop>
