build() {
  ./configure
  make -k
}

check() {
  # No `-u` is given, so no test uses the network. These three look up outside names even so.
  names=(test_socket test_ssl test_urllib2_localnet)
  # One gives C++ to $CC, and the other has gdb read the variables of optimised code.
  ./python -m test -j"$JOBS" -x "${names[@]}" test_cppext test_gdb
}
