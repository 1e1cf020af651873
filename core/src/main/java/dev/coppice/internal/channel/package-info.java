/** The implementation of channels, watches and select. Not API. */
@NullMarked
package dev.coppice.internal.channel;

import org.jspecify.annotations.NullMarked;
