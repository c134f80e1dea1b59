/project/r/work/next/a.c/a.c.o: a.c all.h
