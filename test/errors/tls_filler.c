/* Takes the least static TLS that a library can. */
__attribute__((tls_model("initial-exec"))) static __thread long word;

long* filler_word(void) { return &word; }
