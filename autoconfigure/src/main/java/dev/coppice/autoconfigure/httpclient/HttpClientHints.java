package dev.coppice.autoconfigure.httpclient;

import dev.coppice.autoconfigure.support.LibraryHints;
import java.util.List;

/** What a native image must know of Spring's HTTP clients. */
final class HttpClientHints extends LibraryHints {
    HttpClientHints() {
        super(
                List.of(
                        "org.springframework.web.client.RestClient$Builder"),
                List.of(
                        "org.springframework.web.client.DefaultRestClientBuilder",
                        "org.springframework.http.client.support.HttpAccessor",
                        "org.springframework.http.client.BufferingClientHttpRequestWrapper",
                        "org.springframework.http.client.BufferingClientHttpResponseWrapper",
                        "org.springframework.http.client.JdkClientHttpRequest",
                        "org.springframework.http.client.HttpComponentsClientHttpRequest",
                        "org.springframework.http.client.JettyClientHttpRequest"));
    }
}
