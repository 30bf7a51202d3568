AC_INIT([app], [1])
AC_PROG_CC
AC_CHECK_SIZEOF([int])
AC_CHECK_LIB([m], [cos])
AC_CHECK_FUNCS([malloc free no_such_function])
AC_CHECK_HEADERS([no_such_header.h])
AC_OUTPUT
