/* A library whose constructor and destructor run the program's code. */
void on_library_load(int argc, char **argv);
void on_library_close(void);

__attribute__((constructor)) static void construct(int argc, char **argv) {
    on_library_load(argc, argv);
}

__attribute__((destructor)) static void destruct(void) {
    on_library_close();
}
