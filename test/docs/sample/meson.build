project('sample', 'c', 'cpp')
executable('app', 'main.cc', 'util.c')
