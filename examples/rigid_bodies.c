/* Two-way coupling with ODE: a stream of debris topples a stack of boxes, and the boxes deflect the
 * debris.
 *
 *     rigid_bodies image.png
 *
 * The program saves one frame and prints the momentum balance. The coupling is in add_box,
 * apply_exchange and step_physics. */
#include "platform.h"
#include "rigid_body_sources.h"

#include <emberwake/emberwake.h>

#include <math.h>
#include <ode/ode.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BOX_COUNT = 10,
    MAX_CONTACT_COUNT = 4, /* per pair of shapes */
    FRAME_COUNT = 150,
    SAVED_FRAME = 62,
};

static constexpr double BOX_SIZE = 0.5;
static constexpr double BOX_MASS = 8.0;
static constexpr double SHARD_MASS = 0.04;
static constexpr double SHARD_SPEED = 14.0;

typedef struct box {
    dBodyID ode_body;
    ew_body body;
} box;

typedef struct host {
    platform gpu;
    ew_world *world;
    ew_ticks step; /* the fixed step of both simulations */
    ew_ticks time; /* ODE's current time */
    dWorldID physics;
    dSpaceID space;
    dJointGroupID contacts;
    box boxes[BOX_COUNT];

    /* These members track the momentum balance along X. */
    dJointFeedback ground_contacts[BOX_COUNT * MAX_CONTACT_COUNT];
    size_t ground_contact_count;
    double ground_momentum, exchanged_impulse;
    size_t hit_count;
} host;

static ew_pose get_pose(dBodyID ode_body) {
    const dReal *position = dBodyGetPosition(ode_body);
    const dReal *velocity = dBodyGetLinearVel(ode_body);
    const dReal *q = dBodyGetQuaternion(ode_body);
    const dReal *spin = dBodyGetAngularVel(ode_body);
    return (ew_pose){{position[0], position[1], position[2]},
                     {velocity[0], velocity[1], velocity[2]},
                     {q[1], q[2], q[3], q[0]},
                     {spin[0], spin[1], spin[2]}};
}

static void add_box(host *app, box *new_box, ew_vec3 position) {
    dMass mass;
    dMassSetBoxTotal(&mass, BOX_MASS, BOX_SIZE, BOX_SIZE, BOX_SIZE);
    new_box->ode_body = dBodyCreate(app->physics);
    dBodySetMass(new_box->ode_body, &mass);
    dBodySetPosition(new_box->ode_body, position.x, position.y, position.z);
    dGeomSetBody(dCreateBox(app->space, BOX_SIZE, BOX_SIZE, BOX_SIZE), new_box->ode_body);

    const ew_pose pose = get_pose(new_box->ode_body);
    ew_body_create(app->world, &pose, &new_box->body);
    ew_collider_desc desc = ew_collider_desc_default(EW_COLLIDER_BOX);
    desc.parent = new_box->body;
    desc.size = (ew_vec3){BOX_SIZE, BOX_SIZE, BOX_SIZE};
    desc.listen = EW_LISTEN_HITS;
    desc.user = new_box->ode_body;
    ew_collider_create(app->world, &desc, &(ew_collider){});
}

/* Applies the next exchange to the boxes. Returns false if its GPU readback is not complete. */
static bool apply_exchange(host *app) {
    const double seconds = ew_ticks_to_seconds(app->step);
    ew_exchange exchange;
    if (ew_world_receive(app->world, &exchange) != EW_OK) {
        return false;
    }
    for (size_t i = 0; i < exchange.reaction_count; i++) {
        dBodyID ode_body = exchange.reactions[i].user;
        const ew_vec3 impulse = exchange.reactions[i].amounts.impulse;
        const ew_vec3 torque = exchange.reactions[i].amounts.torque;
        if (ode_body) {
            dBodyAddForce(ode_body, impulse.x / seconds, impulse.y / seconds, impulse.z / seconds);
            dBodyAddTorque(ode_body, torque.x / seconds, torque.y / seconds, torque.z / seconds);
        }
        *(ode_body ? &app->exchanged_impulse : &app->ground_momentum) += impulse.x;
    }
    app->hit_count += exchange.hit_count; /* a game would play sounds and add decals here */
    ew_world_acknowledge(app->world, exchange.sequence);
    return true;
}

static void add_contacts(void *user, dGeomID a, dGeomID b) {
    host *app = user;
    dGeomID first = dGeomGetBody(a) ? a : b;
    dGeomID second = first == a ? b : a;
    dContact contacts[MAX_CONTACT_COUNT] = {};
    const int count =
        dCollide(first, second, MAX_CONTACT_COUNT, &contacts[0].geom, sizeof *contacts);
    for (int i = 0; i < count; i++) {
        contacts[i].surface = (dSurfaceParameters){.mode = dContactApprox1, .mu = 0.6};
        dJointID joint = dJointCreateContact(app->physics, app->contacts, &contacts[i]);
        dJointAttach(joint, dGeomGetBody(first), dGeomGetBody(second));
        if (!dGeomGetBody(second)) {
            dJointSetFeedback(joint, &app->ground_contacts[app->ground_contact_count++]);
        }
    }
}

static void step_boxes(host *app) {
    const double seconds = ew_ticks_to_seconds(app->step);
    app->ground_contact_count = 0;
    dSpaceCollide(app->space, app, add_contacts);
    dWorldQuickStep(app->physics, seconds);
    dJointGroupEmpty(app->contacts);
    for (size_t i = 0; i < app->ground_contact_count; i++) {
        app->ground_momentum -= app->ground_contacts[i].f1[0] * seconds;
    }
}

/* Applies each exchange in the step at which it is due. If an exchange is late, the boxes wait for
 * it as the particles do, so the result does not depend on the GPU's speed. */
static void step_physics(host *app, ew_ticks now) {
    while (app->time + app->step <= now &&
           (app->time < ew_world_ledger(app->world).horizon || apply_exchange(app))) {
        step_boxes(app);
        app->time += app->step;
        for (int i = 0; i < BOX_COUNT; i++) {
            const ew_pose pose = get_pose(app->boxes[i].ode_body);
            ew_body_move(app->world, app->boxes[i].body, app->time, &pose);
        }
    }
}

static ew_emitter build_scene(host *app) {
    ew_world_desc desc = ew_world_desc_default(app->gpu.device);
    desc.log.write = exit_with_error;
    ew_world_create(&desc, &app->world, nullptr);
    app->step = desc.step;
    ew_coupling_desc coupling = ew_world_ledger(app->world).coupling;
    coupling.reaction_steps = 6;
    ew_world_set_coupling(app->world, &coupling);

    dInitODE2(0);
    app->physics = dWorldCreate();
    app->space = dSimpleSpaceCreate(nullptr);
    app->contacts = dJointGroupCreate(0);
    dWorldSetGravity(app->physics, 0, -9.80665, 0);
    dWorldSetQuickStepNumIterations(app->physics, 60);
    dCreatePlane(app->space, 0, 1, 0, 0);
    ew_collider_desc ground = ew_collider_desc_default(EW_COLLIDER_PLANE);
    ground.listen = EW_LISTEN_TOTALS;
    ew_collider_create(app->world, &ground, &(ew_collider){});
    for (int i = 0; i < BOX_COUNT; i++) {
        const int level = i / 2;
        add_box(app, &app->boxes[i],
                (ew_vec3){0, (level + 0.5) * BOX_SIZE, (i % 2 - 0.5) * 1.02 * BOX_SIZE});
    }

    ew_emitter stream;
    ew_emitter_desc emitter_desc = ew_emitter_desc_default();
    ew_layer_desc *shards = emitter_desc.layers;
    emitter_desc.position = (ew_vec3){-4, 2.1, 0};
    emitter_desc.direction = (ew_vec3){1, 0, 0};
    shards->rate = 400;
    shards->duration = 1.5;
    shards->life = (ew_range){10, 10};
    shards->speed = (ew_range){SHARD_SPEED, SHARD_SPEED};
    shards->shape = EW_SHAPE_SPHERE;
    shards->shape_size.x = 0.35;
    shards->sprite = EW_SPRITE_SHARD;
    shards->size = (ew_range){0.07, 0.16};
    shards->color = (ew_vec3){0.7, 0.25, 0.08};
    shards->spin = (ew_range){2, 12};
    shards->mass = (ew_range){SHARD_MASS, SHARD_MASS};
    shards->contact_size = 0.4;
    shards->collide = true;
    ew_emitter_create(app->world, &emitter_desc, &stream);
    return stream;
}

/* The rest of this file draws the scene and computes the momentum balance. */

/* This layout must match Scene in rigid_bodies.wgsl. */
typedef struct scene {
    float view[16], projection[16];
    float boxes[BOX_COUNT + 1][4][4];
} scene;

static scene make_scene_uniforms(const host *app, const ew_camera *camera) {
    scene uniforms;
    for (int i = 0; i < 16; i++) {
        uniforms.view[i] = camera->view[i];
        uniforms.projection[i] = camera->projection[i];
    }
    for (int i = 0; i <= BOX_COUNT; i++) {
        const bool is_ground = i == BOX_COUNT;
        const ew_pose pose = is_ground ? (ew_pose){.position.y = -1, .rotation.w = 1}
                                       : get_pose(app->boxes[i].ode_body);
        const ew_vec3 eye = camera->position;
        const double rows[4][4] = {
            {pose.position.x - eye.x, pose.position.y - eye.y, pose.position.z - eye.z},
            {pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w},
            {is_ground ? 40 : BOX_SIZE / 2, is_ground ? 1 : BOX_SIZE / 2,
             is_ground ? 40 : BOX_SIZE / 2},
            {is_ground ? 0.2 : 0.25 + 0.1 * (i % 3), is_ground ? 0.2 : 0.45,
             is_ground ? 0.2 : 0.7}};
        for (int j = 0; j < 16; j++) {
            uniforms.boxes[i][j / 4][j % 4] = (float)rows[j / 4][j % 4];
        }
    }
    return uniforms;
}

static void draw_and_save(const host *app, ew_frame frame, const char *path) {
    const platform *gpu = &app->gpu;
    const ew_view view =
        ew_view_default(ew_camera_look_at((ew_vec3){-2.5, 2.6, 8}, (ew_vec3){-0.3, 1.1, 0}, 30,
                                          (double)WIDTH / HEIGHT, 0.1, 100),
                        create_target(gpu, WIDTH, HEIGHT, WGPUTextureFormat_RGBA16Float, 1),
                        create_target(gpu, WIDTH, HEIGHT, WGPUTextureFormat_Depth32Float, 1));
    WGPUTexture display = create_target(gpu, WIDTH, HEIGHT, WGPUTextureFormat_RGBA8Unorm, 1);
    const scene uniforms = make_scene_uniforms(app, &view.camera);
    ew_post *post = nullptr;
    ew_post_create(&(ew_post_desc){.device = gpu->device, .log.write = exit_with_error}, &post,
                   nullptr);

    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->device, nullptr);
    draw_opaque(
        gpu, encoder, view.color, view.depth,
        &(opaque_draw){ew_rigid_bodies_wgsl.text, 36, BOX_COUNT + 1, &uniforms, sizeof uniforms});
    ew_frame_draw_opaque(app->world, frame, encoder, &view);
    ew_post_apply(post, encoder, &(ew_post_settings){.exposure = 1}, view.color, display, nullptr);
    submit_encoder(gpu, encoder);
    save_png(gpu, display, path);
    ew_post_destroy(post);
    wgpuTextureRelease(view.color);
    wgpuTextureRelease(view.depth);
    wgpuTextureRelease(display);
}

static void add_momentum(void *sum, const ew_particle *particle) {
    *(double *)sum += SHARD_MASS * particle->velocity.x;
}

/* Returns the debris's momentum along X. The particles are few enough to fit in census part 0. */
static double read_debris_momentum(const host *app) {
    const WGPUBufferDescriptor desc = {.usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                                       .size = EW_CENSUS_PART_SIZE};
    WGPUBuffer target = wgpuDeviceCreateBuffer(app->gpu.device, &desc);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(app->gpu.device, nullptr);
    ew_frame frame;
    size_t size = 0;
    double sum = 0;
    ew_world_publish(app->world, &frame);
    ew_frame_record_census(app->world, frame, 0, encoder, target, &size);
    WGPUBuffer readback = create_readback_buffer(&app->gpu, size);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, target, 0, readback, 0, size);
    submit_encoder(&app->gpu, encoder);
    ew_frame_read_census(app->world, frame, 0, map_buffer(&app->gpu, readback), add_momentum, &sum);
    ew_frame_release(app->world, frame);
    wgpuBufferRelease(readback);
    wgpuBufferRelease(target);
    return sum;
}

static void print_momentum_balance(host *app, ew_emitter stream) {
    while (ew_world_ledger(app->world).pending.exchanges > 0) {
        wgpuInstanceProcessEvents(app->gpu.instance);
        apply_exchange(app);
    }
    step_boxes(app);
    double box_momentum = 0;
    double stack_height = 0;
    for (int i = 0; i < BOX_COUNT; i++) {
        box_momentum += BOX_MASS * get_pose(app->boxes[i].ode_body).velocity.x;
        stack_height =
            fmax(stack_height, get_pose(app->boxes[i].ode_body).position.y + BOX_SIZE / 2);
    }
    ew_emitter_report report;
    ew_emitter_get_report(app->world, stream, &report);
    const double emitted_momentum = (double)report.spawned * SHARD_MASS * SHARD_SPEED;
    const double debris_momentum = read_debris_momentum(app);
    printf("%zu hits gave the boxes %.3f N s, and the stack of %g m is now %.2f m high\n",
           app->hit_count, app->exchanged_impulse, BOX_COUNT * BOX_SIZE / 2, stack_height);
    printf("fired %.3f N s = debris %.3f + boxes %.3f + ground %.3f, to within %.2g%%\n",
           emitted_momentum, debris_momentum, box_momentum, app->ground_momentum,
           100 * fabs(emitted_momentum - debris_momentum - box_momentum - app->ground_momentum) /
               app->exchanged_impulse);
}

int main(int argc, char **argv) {
    host app = {open_platform()};
    const ew_emitter stream = build_scene(&app);
    const ew_ticks frame_duration = EW_TICKS_PER_SECOND / 60;
    while (app.time < FRAME_COUNT * frame_duration) {
        const ew_ticks previous_time = app.time;
        wgpuInstanceProcessEvents(app.gpu.instance); /* completes readbacks without blocking */
        step_physics(&app, (app.time / frame_duration + 1) * frame_duration);

        ew_frame frame;
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(app.gpu.device, nullptr);
        ew_world_advance(app.world, encoder, app.time);
        ew_world_publish(app.world, &frame);
        submit_encoder(&app.gpu, encoder);
        if (app.time == SAVED_FRAME * frame_duration && app.time > previous_time) {
            draw_and_save(&app, frame, argc > 1 ? argv[1] : "rigid_bodies.png");
        }
        ew_frame_release(app.world, frame);
    }
    print_momentum_balance(&app, stream);

    ew_world_destroy(app.world);
    dJointGroupDestroy(app.contacts);
    dSpaceDestroy(app.space);
    dWorldDestroy(app.physics);
    dCloseODE();
    close_platform(&app.gpu);
    return 0;
}
