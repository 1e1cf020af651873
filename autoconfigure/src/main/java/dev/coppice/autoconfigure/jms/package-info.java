/** Makes each delivery of a JMS listener a root. */
@NullMarked
package dev.coppice.autoconfigure.jms;

import org.jspecify.annotations.NullMarked;
