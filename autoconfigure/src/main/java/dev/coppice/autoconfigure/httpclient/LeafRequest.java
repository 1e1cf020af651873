package dev.coppice.autoconfigure.httpclient;

import dev.coppice.autoconfigure.resilience4j.RetryGuard;
import dev.coppice.autoconfigure.retry.OutboundCall;
import dev.coppice.spi.Caller;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.support.HttpRequestWrapper;

/** A request whose execution is a leaf. It keeps a checksum of its body, by which a repeat of it is recognised. */
class LeafRequest extends HttpRequestWrapper implements ClientHttpRequest {

    final ClientHttpRequest request;
    volatile Checksum checksum = new CRC32C();
    boolean isSent;
    private final ClientHttpRequestFactory factory;
    private final CallPolicy policy;

    private LeafRequest(ClientHttpRequest request, ClientHttpRequestFactory factory, CallPolicy policy) {
        super(request);
        this.request = request;
        this.factory = factory;
        this.policy = policy;
    }

    /** Leaves it as it is outside a tree and a limit's retry. */
    static ClientHttpRequest of(ClientHttpRequestFactory factory, URI uri, HttpMethod method, CallPolicy policy)
            throws IOException {
        ClientHttpRequest request = factory.createRequest(uri, method);
        if (Caller.current() == null && !RetryGuard.isWatching()) {
            return request;
        }
        return request instanceof StreamingHttpOutputMessage ? new Streaming(request, factory, policy)
                : new LeafRequest(request, factory, policy);
    }

    @Override
    public OutputStream getBody() throws IOException {
        return new CheckedOutputStream(request.getBody(), checksum);
    }

    @Override
    public ClientHttpResponse execute() throws IOException {
        return new BlockingCall(request, policy, new HttpOutboundCall(getMethod(), getURI(), this::comparableBody),
                () -> checksum.getValue(), this::send).attempt();
    }

    private ClientHttpResponse send() throws IOException {
        isSent = true;
        return Transports.send(request, factory);
    }

    /** See {@link OutboundCall#body}. */
    @Nullable Object comparableBody() {
        return checksum.getValue();
    }

    private static final class Streaming extends LeafRequest implements StreamingHttpOutputMessage {

        private StreamingHttpOutputMessage.@Nullable Body given;
        private volatile boolean written;

        Streaming(ClientHttpRequest request, ClientHttpRequestFactory factory, CallPolicy policy) {
            super(request, factory, policy);
        }

        /** A body of unknown length may hold an iterator, though it says it is repeatable. It is written only once. */
        @Override
        @Nullable Object comparableBody() {
            if (given == null || written) {
                return super.comparableBody();
            }
            long length = getHeaders().getContentLength();
            boolean readable = given.repeatable() && length <= CallIdentity.MAX_COMPARED_BYTES
                    && !String.valueOf(getHeaders().getFirst(HttpHeaders.CONTENT_TYPE)).startsWith("multipart/");
            if (!readable || (isSent && length < 0)) {
                return isSent ? OutboundCall.ANY_BODY : null;
            }
            try {
                ByteArrayOutputStream copy = new ByteArrayOutputStream();
                writeChecked(given, copy);
                if (!isSent) {
                    ((StreamingHttpOutputMessage) request).setBody(copy.toByteArray());
                }
                return super.comparableBody();
            } catch (IOException unreadable) {
                return null; // The sending reports that.
            }
        }

        private void writeChecked(StreamingHttpOutputMessage.Body body, OutputStream out) throws IOException {
            Checksum whole = new CRC32C();
            body.writeTo(new CheckedOutputStream(out, whole));
            checksum = whole;
            written = true;
        }

        @Override
        public void setBody(StreamingHttpOutputMessage.Body body) {
            given = body;
            ((StreamingHttpOutputMessage) request).setBody(new StreamingHttpOutputMessage.Body() {
                @Override
                public void writeTo(OutputStream out) throws IOException {
                    writeChecked(body, out);
                }

                @Override
                public boolean repeatable() {
                    return body.repeatable();
                }
            });
        }
    }
}
