package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import dev.coppice.autoconfigure.support.Proxies;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.restclient.autoconfigure.RestClientBuilderConfigurer;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** Boot's configurer, with builders that cover each request factory: an application often sets its own afterwards. */
final class CoveringConfigurer extends RestClientBuilderConfigurer {

    private final RestClientBuilderConfigurer boots;
    private final ObjectProvider<ClientPolicies> policies;

    CoveringConfigurer(RestClientBuilderConfigurer boots, ObjectProvider<ClientPolicies> policies) {
        this.boots = boots;
        this.policies = policies;
    }

    @Override
    public RestClient.Builder configure(RestClient.Builder builder) {
        return boots.configure(covering(builder));
    }

    private RestClient.Builder covering(RestClient.Builder builder) {
        return Proxies.around(RestClient.Builder.class, builder, this::intercept);
    }

    @SuppressWarnings("unchecked")
    private @Nullable Object intercept(MethodInvocation call) throws Throwable {
        @Nullable Object[] arguments = call.getArguments();
        if (arguments.length == 1 && arguments[0] instanceof ClientHttpRequestFactory factory) {
            arguments[0] = CoveredRequests.of(factory, policies.getObject(), null);
        }
        RestClient.Builder self = (RestClient.Builder) ((ProxyMethodInvocation) call).getProxy();
        return switch (call.getMethod().getName()) {
            case "clone" -> covering((RestClient.Builder) requireNonNull(call.proceed()));
            case "apply" -> {
                ((Consumer<RestClient.Builder>) requireNonNull(arguments[0])).accept(self);
                yield self;
            }
            default -> call.proceed();
        };
    }
}
