package dev.coppice.autoconfigure;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeHint;
import org.springframework.aot.hint.TypeReference;
import org.springframework.util.ClassUtils;

/** What a native image must know of the libraries' types that the integrations wrap or look into. */
final class IntegrationHints implements RuntimeHintsRegistrar {

    /** Each has the interfaces of one proxy. */
    private static final List<String> PROXIED = List.of(
            "org.springframework.web.client.RestClient$Builder",
            "org.apache.kafka.clients.producer.Producer",
            "org.springframework.kafka.listener.CommonErrorHandler",
            "org.springframework.kafka.listener.AfterRollbackProcessor",
            "org.springframework.kafka.listener.AfterRollbackProcessor,"
                    + "org.springframework.kafka.listener.DeliveryAttemptAware",
            "org.springframework.kafka.listener.KafkaListenerErrorHandler",
            "org.springframework.amqp.rabbit.listener.RabbitListenerContainerFactory",
            "org.springframework.amqp.rabbit.listener.api.RabbitListenerErrorHandler");

    private static final List<String> LOOKED_INTO = List.of(
            "org.springframework.web.client.DefaultRestClientBuilder",
            "org.springframework.http.client.support.HttpAccessor",
            "org.springframework.http.client.BufferingClientHttpRequestWrapper",
            "org.springframework.http.client.BufferingClientHttpResponseWrapper",
            "org.springframework.http.client.JdkClientHttpRequest",
            "org.springframework.http.client.HttpComponentsClientHttpRequest",
            "org.springframework.http.client.JettyClientHttpRequest",
            "org.springframework.kafka.config.MethodKafkaListenerEndpoint",
            "org.springframework.kafka.listener.AbstractMessageListenerContainer",
            "org.springframework.kafka.listener.DefaultAfterRollbackProcessor",
            "org.springframework.jms.listener.AbstractPollingMessageListenerContainer",
            "org.springframework.scheduling.quartz.SchedulerFactoryBean",
            "org.quartz.impl.JobExecutionContextImpl",
            "org.springframework.data.redis.stream.DefaultStreamMessageListenerContainer",
            "org.springframework.data.redis.stream.DefaultStreamMessageListenerContainer$TaskSubscription",
            "org.springframework.data.redis.stream.StreamPollTask",
            "org.springframework.amqp.rabbit.listener.MethodRabbitListenerEndpoint",
            "org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer",
            "org.apache.catalina.connector.RequestFacade",
            "org.apache.coyote.Request",
            "org.apache.coyote.AbstractProcessor");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        for (String proxy : PROXIED) {
            List<String> names = List.of(proxy.split(",", -1));
            if (ClassUtils.isPresent(names.getFirst(), loader)) {
                Class<?>[] types =
                        names.stream().map(name -> ClassUtils.resolveClassName(name, loader)).toArray(Class<?>[]::new);
                hints.proxies().registerJdkProxy(AopProxyUtils.completeJdkProxyInterfaces(types));
                hints.reflection().registerTypes(
                        TypeReference.listOf(types), TypeHint.builtWith(MemberCategory.INVOKE_PUBLIC_METHODS));
            }
        }
        LOOKED_INTO.forEach(name ->
                hints.reflection().registerTypeIfPresent(loader, name, MemberCategory.ACCESS_DECLARED_FIELDS));
    }
}
