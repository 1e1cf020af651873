package dev.coppice.autoconfigure.mongo;

import com.mongodb.client.MongoClient;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;

/** Covers the clients of MongoDB's synchronous driver that are beans. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnClass(MongoClient.class)
@ConditionalOnIntegration("mongo")
@ConditionalOnSingleCandidate(TaskRuntime.class)
public final class CoppiceMongoAutoConfiguration {

    @Bean
    static BeanPostProcessor coppiceMongoPostProcessor() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                try {
                    if (bean instanceof MongoClient client) {
                        MongoOperations.install(client);
                    }
                } catch (LinkageError | BeansException otherVersion) {
                    LogFactory.getLog("dev.coppice").warn(
                            "Coppice cannot see the calls of this version of MongoDB's driver.", otherVersion);
                }
                return bean;
            }
        };
    }
}
