app: main.o util.o
	$(CXX) main.o util.o -o $@
main.o util.o: util.h
