package dev.coppice.autoconfigure.httpclient;

/** What RFC 9110 says of each method. */
public final class HttpMethods {

    private HttpMethods() {}

    /** Returns true for a method that only reads. */
    public static boolean isSafe(String method) {
        return switch (method) {
            case "GET", "HEAD", "OPTIONS", "TRACE" -> true;
            default -> false;
        };
    }

    public static boolean isIdempotent(String method) {
        return isSafe(method) || method.equals("PUT") || method.equals("DELETE");
    }
}
