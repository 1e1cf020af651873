package dev.coppice.autoconfigure.httpclient;

import dev.coppice.autoconfigure.support.Authorities;
import dev.coppice.spi.Cancellation;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpRequest;

/** What a call has in common with its repeat, and not with a call that undoes it. */
record CallIdentity(HttpMethod method, URI uri, long bodyChecksum) {

    /** A longer body is not read a second time, to be compared. */
    static final int MAX_COMPARED_BYTES = 1 << 20;

    static CallIdentity of(HttpRequest request, byte[] body) {
        return new CallIdentity(request.getMethod(), request.getURI(), checksumOf(body));
    }

    static long checksumOf(byte[] body) {
        Checksum checksum = new CRC32C();
        checksum.update(body);
        return checksum.getValue();
    }

    boolean isSafe() {
        return HttpMethods.isSafe(method.name());
    }

    /** Describes it as an effect, with no path or query. */
    String describe() {
        return method + " to " + Authorities.of(uri);
    }

    /** Tells the caller that {@code cancellation} has cut this call, and returns what to throw. */
    IOException cutBy(Cancellation cancellation) {
        cancellation.noteCut(this);
        IOException failure = new InterruptedIOException("The call was stopped, because its caller is cancelled.");
        failure.initCause(cancellation.asException());
        return failure;
    }
}
