package dev.coppice.autoconfigure.web.tomcat;

import static java.util.Objects.requireNonNull;

import dev.coppice.autoconfigure.web.server.Connections;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.stream.Stream;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.connector.RequestFacade;
import org.apache.coyote.AbstractProcessor;
import org.apache.coyote.Request;
import org.apache.coyote.http11.Http11NioProtocol;
import org.apache.coyote.http11.Http11Processor;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.util.WebUtils;

/**
 * On HTTP/1.1, plain or TLS, a read that does not wait finds the end of the stream. What it reads of a pipelined
 * request stays in Tomcat's buffer. That buffer has no lock, so the read waits until the handler has had its body.
 */
final class TomcatConnections implements Connections {

    private final Field requestOfFacade = field(RequestFacade.class, "request");
    private final Field processorOfRequest = field(Request.class, "hook");
    private final Field socketOfProcessor = field(AbstractProcessor.class, "socketWrapper");

    private static Field field(Class<?> type, String name) {
        Field field = requireNonNull(ReflectionUtils.findField(type, name), () -> "This version of Tomcat does not "
                + "support coppice.web.cancel-on-disconnect. Turn that off.");
        ReflectionUtils.makeAccessible(field);
        return field;
    }

    static Stream<String> gaps(TomcatWebServer server) {
        return Stream.of(server.getTomcat().getService().findConnectors())
                .filter(connector -> !covers(connector))
                .map(connector -> "port " + connector.getLocalPort() + ": it needs Tomcat's NIO connector for HTTP");
    }

    private static boolean covers(Connector connector) {
        return connector.getProtocolHandler() instanceof Http11NioProtocol;
    }

    @Override
    public @Nullable Probe probe(HttpServletRequest servletRequest) {
        if (!(WebUtils.getNativeRequest(servletRequest, RequestFacade.class) instanceof RequestFacade facade
                && ReflectionUtils.getField(requestOfFacade, facade)
                        instanceof org.apache.catalina.connector.Request outer
                && covers(outer.getConnector()))) {
            return null;
        }
        Request request = outer.getCoyoteRequest();
        if (!(ReflectionUtils.getField(processorOfRequest, request) instanceof Http11Processor processor)) {
            // HTTP/2 has a reader of its own, which leaves this when the stream is reset or the connection closes.
            return () -> request.getAttribute(RequestDispatcher.ERROR_EXCEPTION) instanceof IOException;
        }
        return ReflectionUtils.getField(socketOfProcessor, processor) instanceof SocketWrapperBase<?> socket
                ? () -> request.isFinished() && hasEnded(socket) : null;
    }

    private static boolean hasEnded(SocketWrapperBase<?> socket) {
        try {
            socket.isReadyForRead();
            return false;
        } catch (IOException ended) {
            return true;
        }
    }
}
