package dev.coppice.autoconfigure.web.server;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Asks a web server about the connection of a request that a handler is still working on. */
public interface Connections {

    /** Returns null where it cannot be done safely. Call it on the request's thread. */
    @Nullable Probe probe(HttpServletRequest request);

    /** For one other thread, while the request's first dispatch lasts. It never waits, and loses no byte. */
    interface Probe {

        boolean isGone() throws IOException;
    }
}
