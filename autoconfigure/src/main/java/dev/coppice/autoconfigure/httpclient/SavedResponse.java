package dev.coppice.autoconfigure.httpclient;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpResponse;

/** A copy of a failure's response, which a retry that is held back gets. It has no body in place of a long one. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared or changed.
record SavedResponse(HttpStatusCode status, String text, HttpHeaders headers, byte[] body)
        implements ClientHttpResponse {

    static final int MAX_BYTES = 1 << 16;

    static SavedResponse of(ClientHttpResponse response, byte @Nullable [] whole) throws IOException {
        HttpHeaders headers = HttpHeaders.copyOf(response.getHeaders());
        byte[] body = whole;
        if (body == null || body.length > MAX_BYTES) {
            body = new byte[0];
            headers.remove(HttpHeaders.CONTENT_ENCODING);
            headers.setContentLength(0);
        }
        return new SavedResponse(response.getStatusCode(), response.getStatusText(), headers, body);
    }

    @Override
    public HttpStatusCode getStatusCode() {
        return status;
    }

    @Override
    public String getStatusText() {
        return text;
    }

    @Override
    public HttpHeaders getHeaders() {
        return HttpHeaders.copyOf(headers);
    }

    @Override
    public InputStream getBody() {
        return new ByteArrayInputStream(body);
    }

    @Override
    public void close() {}
}
