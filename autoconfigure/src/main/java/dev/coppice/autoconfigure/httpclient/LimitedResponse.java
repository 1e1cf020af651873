package dev.coppice.autoconfigure.httpclient;

import dev.coppice.Body;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Permit;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.springframework.http.client.ClientHttpResponse;

/** A response that holds a permit until its body has ended, has failed or is closed. */
final class LimitedResponse extends ResponseWrapper {

    private final BodyPermit permit;

    LimitedResponse(ClientHttpResponse response, BodyPermit permit) {
        super(response);
        this.permit = permit;
    }

    @Override
    public InputStream getBody() throws IOException {
        return new FilterInputStream(orRelease(response::getBody)) {
            @Override
            public int read() throws IOException {
                return note(orRelease(in::read));
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return note(orRelease(() -> in.read(into, offset, length)));
            }

            @Override
            public void close() throws IOException {
                try {
                    in.close();
                } finally {
                    permit.release(Permit.Outcome.SUCCEEDED);
                }
            }
        };
    }

    private int note(int read) {
        permit.noteBytes();
        if (read < 0) {
            permit.release(Permit.Outcome.SUCCEEDED);
        }
        return read;
    }

    private <T> T orRelease(Body<T, IOException> step) throws IOException {
        try {
            return step.call();
        } catch (IOException | RuntimeException failure) {
            boolean givenUp = Caller.current() instanceof Caller caller && caller.cancellation() != null
                    && !BodyPermit.hasTimedOut(caller);
            permit.release(givenUp ? Permit.Outcome.IGNORED : Permit.Outcome.FAILED);
            throw failure;
        }
    }

    @Override
    public void close() {
        try {
            response.close();
        } finally {
            permit.release(Permit.Outcome.SUCCEEDED);
        }
    }
}
