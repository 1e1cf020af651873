package dev.coppice.autoconfigure.web.response;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpHeaders;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.cors.CorsUtils;
import org.springframework.web.cors.DefaultCorsProcessor;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.util.ServletRequestPathUtils;

/**
 * Applies the application's CORS rules to a request that is refused at admission, without which a browser hides the
 * refusal. It finds them wherever Spring keeps them, and runs nothing else of the application.
 */
public final class CorsHeaders {

    private final List<Supplier<Rules>> sources = new ArrayList<>();

    /** The beans are looked up at the first refusal, because filters are made before most of them. */
    public CorsHeaders(ApplicationContext context) {
        sources.add(SingletonSupplier.of(() -> ofFilters(context)));
        if (ClassUtils.isPresent("org.springframework.security.web.SecurityFilterChain", context.getClassLoader())) {
            sources.add(SingletonSupplier.of(() -> Security.rules(context)));
        }
        if (ClassUtils.isPresent("org.springframework.web.servlet.HandlerMapping", context.getClassLoader())) {
            sources.add(SingletonSupplier.of(() -> Mvc.rules(context)));
        }
    }

    /** Adds the headers. Returns true if the rules have answered: for a preflight, or an origin that they forbid. */
    public boolean answer(HttpServletRequest request, HttpServletResponse response) {
        if (request.getHeader(HttpHeaders.ORIGIN) == null) {
            return false;
        }
        for (Supplier<Rules> source : sources) {
            try {
                source.get().apply(request, response);
            } catch (Exception noSuchRoute) {
                LogFactory.getLog("dev.coppice.web").debug("No CORS rule for a refused request.", noSuchRoute);
            }
            if (response.containsHeader(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN)) {
                return CorsUtils.isPreFlightRequest(request);
            }
            if (response.getStatus() == HttpServletResponse.SC_FORBIDDEN) {
                return true;
            }
        }
        return false;
    }

    private static Rules ofFilters(ApplicationContext context) {
        Stream<Object> registered = context.getBeansOfType(FilterRegistrationBean.class).values().stream()
                .filter(registration -> registration.isEnabled()).map(registration -> registration.getFilter());
        List<?> filters = Stream.concat(context.getBeanProvider(CorsFilter.class).stream(), registered).toList();
        return (request, response) -> applyAny(filters, request, response);
    }

    private static void applyAny(List<?> filters, HttpServletRequest request, HttpServletResponse response)
            throws ServletException, IOException {
        for (Object filter : filters) {
            if (filter instanceof CorsFilter cors && !response.isCommitted()) {
                cors.doFilter(request, response, (_, _) -> {});
            }
        }
    }

    private interface Rules {
        void apply(HttpServletRequest request, HttpServletResponse response) throws Exception;
    }

    private static final class Security {
        static Rules rules(ApplicationContext context) {
            List<SecurityFilterChain> chains =
                    context.getBeanProvider(SecurityFilterChain.class).orderedStream().toList();
            return (request, response) -> applyAny(
                    chains.stream().filter(chain -> chain.matches(request)).findFirst()
                            .map(SecurityFilterChain::getFilters).orElse(List.of()),
                    request, response);
        }
    }

    private static final class Mvc {
        static Rules rules(ApplicationContext context) {
            List<HandlerMapping> mappings = context.getBeanProvider(HandlerMapping.class).orderedStream().toList();
            return (request, response) -> {
                ServletRequestPathUtils.parseAndCache(request);
                for (HandlerMapping mapping : mappings) {
                    if (mapping.getHandler(request) instanceof HandlerExecutionChain route) {
                        apply(route, request, response);
                        return;
                    }
                }
            };
        }

        private static void apply(HandlerExecutionChain route, HttpServletRequest request, HttpServletResponse response)
                throws IOException {
            for (HandlerInterceptor interceptor : route.getInterceptorList()) {
                if (interceptor instanceof CorsConfigurationSource rule) {
                    new DefaultCorsProcessor().processRequest(rule.getCorsConfiguration(request), request, response);
                }
            }
        }
    }
}
