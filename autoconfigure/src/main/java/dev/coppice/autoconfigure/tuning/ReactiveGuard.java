package dev.coppice.autoconfigure.tuning;

import java.util.function.Supplier;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.pattern.PathPattern;
import reactor.core.publisher.Mono;

/** The same as the {@link ServletGuard}, on WebFlux. Being unordered, it comes after Spring Security's filters. */
record ReactiveGuard(Supplier<PathPattern> endpoint) implements WebFilter {

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        if (!endpoint.get().matches(exchange.getRequest().getPath().pathWithinApplication())) {
            return chain.filter(exchange);
        }
        if (Browsers.isCrossOrigin(exchange.getRequest().getHeaders()::getFirst)) {
            return Mono.error(new ResponseStatusException(HttpStatus.FORBIDDEN, Browsers.REFUSAL));
        }
        Mono<?> token =
                exchange.getAttributeOrDefault("org.springframework.security.web.server.csrf.CsrfToken", Mono.empty());
        return token.doOnNext(found -> Csrf.handOut(found, exchange.getResponse().getHeaders()))
                .then(Mono.defer(() -> chain.filter(exchange)));
    }

    /** Apart, because Spring Security is optional. */
    private static final class Csrf {

        static void handOut(Object token, HttpHeaders headers) {
            headers.set(Browsers.CSRF_HEADER, ((CsrfToken) token).getHeaderName());
            headers.set(Browsers.CSRF_VALUE, ((CsrfToken) token).getToken());
        }
    }
}
