build() {
  ./configure --disable-nls
  make -k
}

check() {
  make -k check SUBDIRS=.
  # This one looks up outside hosts.
  # shellcheck disable=SC2016
  tests=$(make -s -C gnulib-tests --eval 'list: ; @echo $(filter-out test-getaddrinfo,$(TESTS))' list)
  make -k -C gnulib-tests check TESTS="$tests"
}
