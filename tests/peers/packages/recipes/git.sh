build() {
  make -k CC="$CC" CFLAGS="$CFLAGS" CPPFLAGS="$CPPFLAGS" LDFLAGS="$LDFLAGS" NO_GETTEXT=1 NO_TCLTK=1
}

check() {
  # The basics, the object store and the index.
  make -k -C t T="$(cd t && echo t[01][0-9][0-9][0-9]-*.sh)"
}

check_all() {
  make -k -C t
}
