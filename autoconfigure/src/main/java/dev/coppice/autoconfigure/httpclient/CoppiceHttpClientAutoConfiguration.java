package dev.coppice.autoconfigure.httpclient;

import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import org.apache.hc.client5.http.classic.ExecChainHandler;
import org.apache.hc.client5.http.impl.ChainElement;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.http.client.HttpComponentsClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.autoconfigure.ClientHttpRequestFactoryBuilderCustomizer;
import org.springframework.context.annotation.Bean;

/** Adds {@link CancellableLease} to the Apache clients that Boot builds. */
@AutoConfiguration
@ConditionalOnIntegration("http-client")
@ConditionalOnClass({ExecChainHandler.class, HttpComponentsClientHttpRequestFactoryBuilder.class})
public final class CoppiceHttpClientAutoConfiguration {

    @Bean
    ClientHttpRequestFactoryBuilderCustomizer<HttpComponentsClientHttpRequestFactoryBuilder> coppiceLeaseCustomizer() {
        return builder -> builder.withHttpClientCustomizer(client ->
                client.addExecInterceptorBefore(ChainElement.CONNECT.name(), "coppice", new CancellableLease()));
    }
}
