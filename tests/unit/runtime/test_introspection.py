from helpers.runtime import find_global_reads


def test_find_global_reads_includes_nested_code_and_omits_locals_and_attributes():
    source = "def f(x):\n    return a.attribute + x, (g(y) for y in x), lambda: a + b"
    assert find_global_reads(compile(source, "", "exec")) == ("a", "g", "b")
