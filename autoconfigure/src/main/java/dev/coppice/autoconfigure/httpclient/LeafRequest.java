package dev.coppice.autoconfigure.httpclient;

import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.io.IOException;
import java.io.OutputStream;
import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.support.HttpRequestWrapper;

/** A request whose execution is a leaf. */
class LeafRequest extends HttpRequestWrapper implements ClientHttpRequest {

    final ClientHttpRequest request;

    private LeafRequest(ClientHttpRequest request) {
        super(request);
        this.request = request;
    }

    /** Leaves it as it is outside a tree, and in cleanup, which a leaf would abort at once. */
    static ClientHttpRequest of(ClientHttpRequest request) {
        if (!(Caller.current() instanceof Caller caller)
                || (caller.cancellation() instanceof Cancellation cut && cut.isNoticed())) {
            return request;
        }
        return request instanceof StreamingHttpOutputMessage ? new Streaming(request) : new LeafRequest(request);
    }

    @Override
    public OutputStream getBody() throws IOException {
        return request.getBody();
    }

    @Override
    public ClientHttpResponse execute() throws IOException {
        HttpCall call = new HttpCall(request);
        return new LeafResponse(call.<ClientHttpResponse, IOException>await(request::execute), call);
    }

    private static final class Streaming extends LeafRequest implements StreamingHttpOutputMessage {

        Streaming(ClientHttpRequest request) {
            super(request);
        }

        @Override
        public void setBody(StreamingHttpOutputMessage.Body body) {
            ((StreamingHttpOutputMessage) request).setBody(body);
        }
    }
}
