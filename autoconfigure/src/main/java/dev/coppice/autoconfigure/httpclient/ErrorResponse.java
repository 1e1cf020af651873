package dev.coppice.autoconfigure.httpclient;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.ClientHttpResponse;

/** Gives its connection back at once, unless it is huge. A retry must not hold one while it waits for a permit. */
final class ErrorResponse extends ResponseWrapper {

    private static final int MAX_BYTES = 1 << 20;

    private byte[] start = {};
    private @Nullable InputStream huge;
    private @Nullable IOException broken;

    ErrorResponse(ClientHttpResponse response) {
        super(response);
        try {
            InputStream body = response.getBody();
            start = body.readNBytes(MAX_BYTES);
            if (start.length == MAX_BYTES) {
                huge = new SequenceInputStream(new ByteArrayInputStream(start), body);
                return;
            }
        } catch (IOException failure) {
            broken = failure; // The status still counts.
        } catch (RuntimeException failure) {
            broken = new IOException(failure);
        }
        response.close();
    }

    SavedResponse save() throws IOException {
        return SavedResponse.of(this, broken == null ? start : null);
    }

    @Override
    public InputStream getBody() throws IOException {
        if (broken != null) {
            throw broken;
        }
        return huge == null ? new ByteArrayInputStream(start) : huge;
    }

    @Override
    public void close() {
        if (huge != null) {
            response.close();
        }
    }
}
