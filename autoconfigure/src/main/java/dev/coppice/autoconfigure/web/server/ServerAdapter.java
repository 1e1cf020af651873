package dev.coppice.autoconfigure.web.server;

import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.server.WebServer;
import org.springframework.boot.web.server.WebServerFactory;

/** What Coppice needs of one make of web server. Given another's factory or server, it does nothing. */
public interface ServerAdapter {
    /** Has requests run on the executor that {@code threads} returns for a prefix of thread names. */
    void runRequestsOn(WebServerFactory factory, Function<String, Executor> threads);

    /** Lets {@code queue} see how long requests wait for a thread. */
    void measureQueue(WebServerFactory factory, ServerQueue queue);

    /** Returns the way to ask {@code server} about its connections, and tells {@code gaps} where that cannot work. */
    @Nullable Connections connectionsOf(WebServer server, Consumer<String> gaps);
}
