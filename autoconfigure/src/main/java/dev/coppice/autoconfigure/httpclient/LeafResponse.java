package dev.coppice.autoconfigure.httpclient;

import dev.coppice.spi.Caller;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpResponse;

/** A response whose reading is a leaf, on whichever thread reads it. So is its closing, which reads the rest. */
final class LeafResponse extends ResponseWrapper {

    private final HttpCall call;
    private final Caller caller;
    private @Nullable HttpStatusCode status;

    LeafResponse(ClientHttpResponse response, HttpCall call, Caller caller) {
        super(response);
        this.call = call;
        this.caller = caller;
    }

    @Override
    public HttpStatusCode getStatusCode() throws IOException {
        if (status == null) {
            status = call.statusOf(response, caller);
        }
        return status;
    }

    @Override
    public InputStream getBody() throws IOException {
        return new FilterInputStream(call.await(response::getBody)) {
            @Override
            public int read() throws IOException {
                return call.<Integer>await(in::read);
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return call.await(() -> in.read(into, offset, length));
            }

            @Override
            public long skip(long bytes) throws IOException {
                return call.await(() -> in.skip(bytes));
            }

            @Override
            public void close() throws IOException {
                call.<IOException>close(in::close);
            }
        };
    }

    @Override
    public void close() {
        call.close(response::close);
        call.noteEnded();
    }
}
