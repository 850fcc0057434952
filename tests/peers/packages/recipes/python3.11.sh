build() {
  ./configure
  make -k
}

check() {
  # The set that trains optimised builds, and the tests of the other modules that are written in C.
  ./python -m test -j"$JOBS" --pgo
  ./python -m test -j"$JOBS" test_{ast,audioop,binascii,bool,builtin,bz2,call,capi,class,code,compile,complex,context} \
    test_{coroutines,csv,ctypes,deque,descr,dict,enumerate,exceptions,faulthandler,fcntl,format,frame,fstring} \
    test_{gc,generators,genexps,grammar,hash,heapq,index,iter,list,marshal,mmap,patma,posix,pyexpat,random} \
    test_{range,select,slice,sort,strtod,super,symtable,syntax,sys,sys_settrace,thread,tuple,types,zlib}
}

check_all() {
  # No `-u` is given, so no test uses the network. These three look up outside names even so.
  ./python -m test -j"$JOBS" -x test_socket test_ssl test_urllib2_localnet
}
