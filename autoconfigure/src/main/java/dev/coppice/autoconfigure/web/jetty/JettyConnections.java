package dev.coppice.autoconfigure.web.jetty;

import dev.coppice.autoconfigure.web.server.Connections;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.eclipse.jetty.ee11.servlet.ServletApiRequest;
import org.eclipse.jetty.ee11.servlet.ServletContextRequest;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.server.ConnectionMetaData;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.jetty.JettyWebServer;
import org.springframework.web.util.WebUtils;

/**
 * Jetty cannot take back what was read of a pipelined request. So on HTTP/1.1 nothing is read: a socket that is
 * readable with no bytes has ended. Under TLS the end is itself bytes, and cannot be told from a request.
 */
final class JettyConnections implements Connections {

    static Stream<String> gaps(JettyWebServer server) {
        return Stream.of(server.getServer().getConnectors())
                .filter(connector -> !covers(connector))
                .map(connector -> "HTTP/1.1 at " + connector + ": on Jetty it needs HTTP/2, or TCP without TLS");
    }

    private static boolean covers(Connector connector) {
        return connector instanceof ServerConnector
                && connector.getConnectionFactory(SslConnectionFactory.class) == null;
    }

    @Override
    public @Nullable Probe probe(HttpServletRequest servletRequest) {
        if (!(WebUtils.getNativeRequest(servletRequest, ServletApiRequest.class) instanceof ServletApiRequest api)) {
            return null;
        }
        ServletContextRequest request = ServletContextRequest.getServletContextRequest(api);
        ConnectionMetaData connection = request.getConnectionMetaData();
        if (connection.getHttpVersion().compareTo(HttpVersion.HTTP_2) >= 0) {
            AtomicBoolean reset = new AtomicBoolean();
            request.addFailureListener(failure -> reset.compareAndSet(false, !(failure instanceof TimeoutException)));
            return reset::get;
        }
        return covers(connection.getConnector())
                && connection.getConnection().getEndPoint().getTransport() instanceof SocketChannel socket
                ? () -> hasHadItsBody(request) && hasEnded(socket) : null;
    }

    /** Until then, the handler could take the bytes between the two questions. */
    private static boolean hasHadItsBody(ServletContextRequest request) {
        return request.getHeaders().contains(HttpHeader.TRANSFER_ENCODING) ? request.getHttpInput().isFinished()
                : Request.getContentBytesRead(request) >= request.getHeaders().getLongField(HttpHeader.CONTENT_LENGTH);
    }

    private static boolean hasEnded(SocketChannel socket) throws IOException {
        try (Selector selector = Selector.open()) {
            socket.register(selector, SelectionKey.OP_READ);
            return selector.selectNow() > 0 && socket.socket().getInputStream().available() == 0;
        } catch (ClosedChannelException | SocketException closed) {
            return true;
        }
    }
}
