package dev.coppice.autoconfigure.httpclient;

import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Supplier;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpResponse;

/** The response to an {@link AdaptedRequest}. */
record AdaptedResponse(int status, String text, Supplier<HttpHeaders> headers, InputStream body, Closeable own)
        implements ClientHttpResponse {

    @Override
    public HttpStatusCode getStatusCode() {
        return HttpStatusCode.valueOf(status);
    }

    @Override
    public String getStatusText() {
        return text;
    }

    @Override
    public HttpHeaders getHeaders() {
        return headers.get();
    }

    @Override
    public InputStream getBody() {
        return body;
    }

    @Override
    public void close() {
        try {
            own.close();
        } catch (IOException broken) {
            // It counts as closed all the same.
        }
    }

    /** Returns the body of what the call has made of a response. Closing it closes that response. */
    static InputStream bodyOf(ClientHttpResponse response) throws IOException {
        try {
            return new FilterInputStream(response.getBody()) {
                @Override
                public void close() {
                    response.close();
                }
            };
        } catch (IOException | RuntimeException failure) {
            response.close();
            throw failure;
        }
    }
}
