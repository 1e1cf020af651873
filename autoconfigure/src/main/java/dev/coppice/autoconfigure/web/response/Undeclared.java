package dev.coppice.autoconfigure.web.response;

/** Passes on what a filter or a handler threw, which in Kotlin can be any exception. */
public final class Undeclared {

    private Undeclared() {}

    @SuppressWarnings("unchecked")
    public static <X extends Throwable> RuntimeException rethrow(Throwable thrown) throws X {
        throw (X) thrown;
    }
}
