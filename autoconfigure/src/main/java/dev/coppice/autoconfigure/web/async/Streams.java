package dev.coppice.autoconfigure.web.async;

import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import org.springframework.http.MediaType;

/** Tells which async requests are streams. A handler declares that before it has set a content type. */
public final class Streams {

    /** The attribute that holds a request's {@link Kind}, if its handler declares one. */
    static final String DECLARED = Streams.class.getName();

    /** The attribute that holds a {@link Runnable} which ends the stream by its emitter, if it has one. */
    static final String ENDING = DECLARED + ".ending";

    private Streams() {}

    public static boolean isStream(ServletRequest request, ServletResponse response) {
        return request.getAttribute(DECLARED) != null || sendsEvents(response);
    }

    static boolean sendsEvents(ServletRequest request) {
        return request.getAttribute(DECLARED) == Kind.EVENTS;
    }

    static boolean sendsEvents(ServletResponse response) {
        return String.valueOf(response.getContentType()).startsWith(MediaType.TEXT_EVENT_STREAM_VALUE);
    }

    enum Kind {
        /** Server-sent events, whose client reconnects when they end. */
        EVENTS,
        /** Its client would take an early end for the real one. */
        OTHER
    }
}
