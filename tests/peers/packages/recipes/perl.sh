build() {
  sh Configure -des -Dcc="$CC" -Dusethreads -Dccflags="$CPPFLAGS" -Doptimize="$CFLAGS" -Dldflags="$LDFLAGS" \
    -Dmyhostname=localhost -Dmydomain=.localdomain
  make -k
}

check() {
  # The interpreter, and the modules that are mostly C.
  NO_NETWORK_TESTING=1 TEST_JOBS=$JOBS make test_harness TEST_FILES="$(cd t && echo {base,cmd,comp,io,mro,op,opbasic,re,run,uni}/*.t \
    ../{ext/{POSIX,re,B},dist/{Storable,Data-Dumper},cpan/{Digest-SHA,Digest-MD5,Scalar-List-Utils}}/t/*.t)"
}

check_all() {
  NO_NETWORK_TESTING=1 TEST_JOBS=$JOBS make test_harness
}
