package dev.coppice.autoconfigure.web;

/** Passes on what a filter or a handler threw, which in Kotlin can be any exception. */
final class Undeclared {

    private Undeclared() {}

    @SuppressWarnings("unchecked")
    static <X extends Throwable> RuntimeException rethrow(Throwable thrown) throws X {
        throw (X) thrown;
    }
}
