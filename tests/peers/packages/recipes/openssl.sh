build() {
  ./Configure
  make -k build_sw
}

check() {
  HARNESS_JOBS=$JOBS make test
}
