package dev.coppice.autoconfigure.httpclient;

import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import dev.coppice.spi.Permit;
import java.lang.ref.Cleaner;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;

/** A limit's permit, held while a response's body is read. A response that nobody closes gives it back as garbage. */
final class BodyPermit {

    private static final Cleaner LEAKS = Cleaner.create();

    private final Permit permit;
    private final Cleaner.Cleanable leak;
    private volatile boolean hasBytes;

    private BodyPermit(Permit permit) {
        this.permit = permit;
        this.leak = LEAKS.register(this, () -> permit.release(Permit.Outcome.IGNORED));
    }

    /** Code that repeats a call after a 401 or a redirect often drops the first response without closing it. */
    static boolean isNeededFor(HttpMethod method, HttpStatusCode status, HttpHeaders headers) {
        return status.is2xxSuccessful() && !status.isSameCodeAs(HttpStatus.NO_CONTENT)
                && !method.equals(HttpMethod.HEAD) && !"0".equals(headers.getFirst(HttpHeaders.CONTENT_LENGTH));
    }

    /** Call it in the body of a limit's call. */
    static BodyPermit keep() {
        return new BodyPermit(Permit.keep());
    }

    void noteBytes() {
        hasBytes = true;
        permit.noteFirstByte();
    }

    boolean hasBytes() {
        return hasBytes;
    }

    void release(Permit.Outcome outcome) {
        permit.release(outcome);
        leak.clean();
    }

    /** Returns true if the service's own deadline has cut {@code caller}. */
    static boolean hasTimedOut(@Nullable Caller caller) {
        return caller != null && caller.pendingCancellation() instanceof Cancellation cut && cut.isOwnTimeout();
    }
}
