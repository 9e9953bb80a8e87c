/* Emberwake: real-time flight and space effects, drawn into a host's WebGPU frame.
 * This header includes the whole core library. Scene files are in <emberwake/scene.h>. */
#ifndef EMBERWAKE_EMBERWAKE_H
#define EMBERWAKE_EMBERWAKE_H

#include <emberwake/air.h>
#include <emberwake/assets.h>
#include <emberwake/base.h>
#include <emberwake/body.h>
#include <emberwake/collider.h>
#include <emberwake/counters.h>
#include <emberwake/debug.h>
#include <emberwake/effect.h>
#include <emberwake/environment.h>
#include <emberwake/exchange.h>
#include <emberwake/fields.h>
#include <emberwake/forcing.h>
#include <emberwake/frame.h>
#include <emberwake/governor.h>
#include <emberwake/hooks.h>
#include <emberwake/medium.h>
#include <emberwake/particles.h>
#include <emberwake/planet.h>
#include <emberwake/plume.h>
#include <emberwake/post.h>
#include <emberwake/reentry.h>
#include <emberwake/renderer.h>
#include <emberwake/timer.h>
#include <emberwake/trail.h>
#include <emberwake/world.h>

#endif
