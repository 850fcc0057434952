build() {
  cd expat
  ./buildconf.sh
  ./configure --disable-static --without-docbook
  make -k
}

check() {
  make -k -C expat check
}
