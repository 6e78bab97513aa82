# Tests of what the guard lets a surrogate answer.
