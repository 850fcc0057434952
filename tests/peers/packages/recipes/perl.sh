build() {
  sh Configure -des -Dcc="$CC" -Dusethreads -Dccflags="$CPPFLAGS" -Doptimize="$CFLAGS" -Dldflags="$LDFLAGS" \
    -Dmyhostname=localhost -Dmydomain=.localdomain
  make -k
}

check() {
  NO_NETWORK_TESTING=1 TEST_JOBS=$JOBS make test_harness
}
