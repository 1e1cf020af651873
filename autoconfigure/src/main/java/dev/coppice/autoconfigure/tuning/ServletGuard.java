package dev.coppice.autoconfigure.tuning;

import jakarta.servlet.http.HttpServletResponse;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Keeps other origins out, and hands out the CSRF token. Unlike a filter, it also applies on a management port. */
final class ServletGuard implements OperationInvokerAdvisor {

    @Override
    public OperationInvoker apply(
            EndpointId endpoint, OperationType type, OperationParameters parameters, OperationInvoker invoker) {
        return !endpoint.toString().equals(TuningEndpoint.ID) ? invoker : context -> {
            ServletRequestAttributes exchange =
                    (ServletRequestAttributes) RequestContextHolder.currentRequestAttributes();
            if (Browsers.isCrossOrigin(exchange.getRequest()::getHeader)) {
                return TuningEndpoint.error(HttpServletResponse.SC_FORBIDDEN, Browsers.REFUSAL);
            }
            Object token = exchange.getRequest().getAttribute("org.springframework.security.web.csrf.CsrfToken");
            if (token != null && exchange.getResponse() instanceof HttpServletResponse response) {
                Csrf.handOut(token, response);
            }
            return invoker.invoke(context);
        };
    }

    /** Apart, because Spring Security is optional. */
    private static final class Csrf {

        static void handOut(Object token, HttpServletResponse response) {
            response.setHeader(Browsers.CSRF_HEADER, ((CsrfToken) token).getHeaderName());
            response.setHeader(Browsers.CSRF_VALUE, ((CsrfToken) token).getToken());
        }
    }
}
