package dev.coppice.autoconfigure.messaging;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;

/**
 * Swaps a library's own registry of annotated listeners for a subclass. That is the one place which sees each of their
 * containers before it starts, also later ones, and which an application's customizers do not share.
 */
public record RegistryReplacer(String beanName, Class<?> subclass) implements BeanDefinitionRegistryPostProcessor {

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        if (registry.containsBeanDefinition(beanName) && isTheLibrarys(registry.getBeanDefinition(beanName))) {
            RootBeanDefinition ours = new RootBeanDefinition(subclass);
            ours.setRole(registry.getBeanDefinition(beanName).getRole());
            registry.removeBeanDefinition(beanName);
            registry.registerBeanDefinition(beanName, ours);
        }
    }

    private boolean isTheLibrarys(BeanDefinition definition) {
        return subclass.getSuperclass().getName().equals(definition.getBeanClassName())
                || String.valueOf(definition.getFactoryBeanName()).endsWith(".JmsBootstrapConfiguration");
    }
}
