a.c.o: a.c all.h
