package dev.coppice.autoconfigure.httpclient;

import dev.coppice.Body;
import dev.coppice.autoconfigure.resilience4j.RetryGuard;
import dev.coppice.spi.Caller;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.util.function.LongSupplier;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Checksum;
import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.support.HttpRequestWrapper;

/** A request whose execution is a leaf. It keeps a checksum of its body, by which a repeat of it is recognised. */
class LeafRequest extends HttpRequestWrapper implements ClientHttpRequest {

    final ClientHttpRequest request;
    volatile Checksum checksum = new CRC32C();

    private LeafRequest(ClientHttpRequest request) {
        super(request);
        this.request = request;
    }

    /** Leaves it as it is outside a tree and a limit's retry. */
    static ClientHttpRequest of(ClientHttpRequest request) {
        if (Caller.current() == null && !RetryGuard.isWatching()) {
            return request;
        }
        return request instanceof StreamingHttpOutputMessage ? new Streaming(request) : new LeafRequest(request);
    }

    @Override
    public OutputStream getBody() throws IOException {
        return new CheckedOutputStream(request.getBody(), checksum);
    }

    @Override
    public ClientHttpResponse execute() throws IOException {
        return execute(request, () -> checksum.getValue());
    }

    static ClientHttpResponse execute(ClientHttpRequest request, LongSupplier bodyChecksum) throws IOException {
        if (!(Caller.current() instanceof Caller caller)) {
            return attempt(request, request::execute);
        }
        HttpCall call = new HttpCall(request, bodyChecksum);
        return call.inTurn(caller, () -> attempt(request, () -> new LeafResponse(call.execute(caller), call)));
    }

    private static ClientHttpResponse attempt(ClientHttpRequest request, Body<ClientHttpResponse, IOException> send)
            throws IOException {
        boolean mayHaveArrived = true;
        try {
            return send.call();
        } catch (ConnectException | UnknownHostException neverSent) {
            mayHaveArrived = false;
            throw neverSent;
        } finally {
            if (mayHaveArrived && !HttpMethods.mayRepeat(request.getMethod(), request::getHeaders)) {
                RetryGuard.forbidRetries();
            }
        }
    }

    private static final class Streaming extends LeafRequest implements StreamingHttpOutputMessage {

        Streaming(ClientHttpRequest request) {
            super(request);
        }

        @Override
        public void setBody(StreamingHttpOutputMessage.Body body) {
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
