SUITES += tests/library/api.test tests/library/layers.test tests/library/wrapped.test

check_PROGRAMS += tests/library/api
tests_library_api_LDADD = libibis.la -lpthread
