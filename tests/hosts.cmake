# Tests of a model inside other programs.
fluxloop_python_test(embedding unsanitized)
