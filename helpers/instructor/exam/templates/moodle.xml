<?xml version="1.0" encoding="UTF-8"?>
<quiz>
{% for _ in exam.templates %}
{% set number = loop.index %}
<question type="category">
<category><text>$course$/top/Exam {{ exam.id }}/Question {{ number }}</text></category>
</question>
{% for questions in exam.variants %}
{% set question = questions[number - 1] %}
<question type="multichoice">
<name><text>Question {{ number }}, variant {{ loop.index }}</text></name>
<questiontext format="html"><text>{{ question.render_stem() }}</text></questiontext>
<defaultgrade>1</defaultgrade>
<single>true</single>
<shuffleanswers>false</shuffleanswers>
<answernumbering>ABCD</answernumbering>
{% for choice in question.choices %}
<answer fraction="{{ 100 if choice.is_correct else 0 }}" format="html">
<text>{{ choice.render() }}</text>
<feedback format="html"><text>{{ choice.explanation | render_text | forceescape }}</text></feedback>
</answer>
{% endfor %}
</question>
{% endfor %}
{% endfor %}
</quiz>
