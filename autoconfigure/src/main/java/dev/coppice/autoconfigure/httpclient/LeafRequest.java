package dev.coppice.autoconfigure.httpclient;

import dev.coppice.autoconfigure.resilience4j.RetryGuard;
import dev.coppice.spi.Caller;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;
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
        return new BlockingCall(request, policy, new HttpOutboundCall(getMethod(), getURI(), this::wholeChecksum),
                () -> checksum.getValue(), () -> Transports.send(request, factory)).attempt();
    }

    /** Returns that of the whole body, even if that has not been sent; or null if it cannot be known. */
    @Nullable Long wholeChecksum() {
        return checksum.getValue();
    }

    private static final class Streaming extends LeafRequest implements StreamingHttpOutputMessage {

        private StreamingHttpOutputMessage.@Nullable Body given;

        Streaming(ClientHttpRequest request, ClientHttpRequestFactory factory, CallPolicy policy) {
            super(request, factory, policy);
        }

        @Override
        @Nullable Long wholeChecksum() {
            if (given == null) {
                return super.wholeChecksum();
            }
            if (!given.repeatable() || getHeaders().getContentLength() > CallIdentity.MAX_COMPARED_BYTES) {
                return null;
            }
            Checksum whole = new CRC32C();
            try {
                given.writeTo(new CheckedOutputStream(OutputStream.nullOutputStream(), whole));
                return whole.getValue();
            } catch (IOException | RuntimeException unwritable) {
                return null; // The sending reports that.
            }
        }

        @Override
        public void setBody(StreamingHttpOutputMessage.Body body) {
            given = body;
            ((StreamingHttpOutputMessage) request).setBody(new StreamingHttpOutputMessage.Body() {
                @Override
                public void writeTo(OutputStream out) throws IOException {
                    Checksum written = new CRC32C();
                    body.writeTo(new CheckedOutputStream(out, written));
                    checksum = written;
                }

                @Override
                public boolean repeatable() {
                    return body.repeatable();
                }
            });
        }
    }
}
