package dev.coppice.autoconfigure.httpclient;

import dev.coppice.autoconfigure.support.LibraryHints;
import java.util.List;

/** What a native image must know of the HTTP clients. */
final class HttpClientHints extends LibraryHints {
    HttpClientHints() {
        super(
                List.of(
                        "org.springframework.web.client.RestClient$Builder",
                        "org.springframework.web.reactive.function.client.WebClient$Builder",
                        "org.apache.hc.client5.http.classic.HttpClient,org.apache.hc.client5.http.config.Configurable",
                        "org.apache.hc.client5.http.protocol.RedirectStrategy",
                        "com.openai.client.OpenAIClientAsync"),
                List.of(
                        "feign.ReflectiveFeign$FeignInvocationHandler",
                        "feign.SynchronousMethodHandler",
                        "feign.hc5.ApacheHttp5Client",
                        "feign.okhttp.OkHttpClient",
                        "org.springframework.ai.ollama.api.OllamaApi",
                        "org.springframework.ai.openai.OpenAiChatModel",
                        "org.springframework.web.client.DefaultRestClient",
                        "org.springframework.web.client.DefaultRestClientBuilder",
                        "org.springframework.http.client.support.HttpAccessor",
                        "org.springframework.http.client.BufferingClientHttpRequestWrapper",
                        "org.springframework.http.client.BufferingClientHttpResponseWrapper",
                        "org.springframework.http.client.JdkClientHttpRequest",
                        "org.springframework.http.client.HttpComponentsClientHttpRequest",
                        "org.springframework.http.client.JettyClientHttpRequest",
                        "org.springframework.http.client.ReactorClientHttpRequest",
                        "org.springframework.http.client.SimpleClientHttpRequest",
                        "org.springframework.http.client.reactive.JdkClientHttpConnector",
                        "org.springframework.http.client.reactive.HttpComponentsClientHttpConnector",
                        "org.springframework.web.reactive.function.client.DefaultWebClient",
                        "org.springframework.web.reactive.function.client.ExchangeFunctions$DefaultExchangeFunction",
                        "org.eclipse.jetty.client.transport.HttpRequest",
                        "org.apache.hc.client5.http.impl.classic.InternalHttpClient",
                        "org.apache.hc.client5.http.impl.classic.ExecChainElement",
                        "org.apache.hc.client5.http.impl.classic.RedirectExec",
                        "org.apache.hc.client5.http.impl.classic.HttpRequestRetryExec",
                        "org.apache.hc.client5.http.impl.async.InternalAbstractHttpAsyncClient",
                        "org.apache.hc.client5.http.impl.async.AsyncExecChainElement",
                        "org.apache.hc.client5.http.impl.async.AsyncRedirectExec"));
    }
}
