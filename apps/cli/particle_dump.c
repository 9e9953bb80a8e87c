#include "cli/particle_dump.h"

#include "host/atomic_file.h"
#include "host/particle_readback.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct emitter_owner {
    uint32_t effect, copy;
} emitter_owner;

typedef struct dump_context {
    const ew_scene_state *state;
    EW_ARRAY(emitter_owner) owners; /* Indexed by emitter index. */
    cli_particle_counts *counts;
    bool stores_particles;
    EW_ARRAY(ew_particle) particles;
    ew_result result;
} dump_context;

static const ew_allocator heap;

static ew_result index_emitters(dump_context *context, const ew_player *player, ew_error *error) {
    for (uint32_t i = 0; i < context->state->effect_count; i++) {
        for (uint32_t copy = 0;
             context->state->effects[i].particles && copy < context->state->effects[i].copies.count;
             copy++) {
            const size_t index = ew_player_emitter(player, i, copy).index;
            EW_TRY(EW_RESERVE(&heap, &context->owners, index + 1, error));
            context->owners.items[index] = (emitter_owner){i, copy};
        }
    }
    return EW_OK;
}

static void visit_particle(void *user, const ew_particle *particle) {
    dump_context *context = user;
    const uint32_t effect = context->owners.items[particle->emitter.index].effect;
    const bool is_child =
        context->state->effects[effect].particles->layers[particle->layer].trigger !=
        EW_TRIGGER_NONE;
    ++*(is_child ? &context->counts[effect].child_count : &context->counts[effect].root_count);
    if (context->stores_particles && context->result == EW_OK) {
        context->result =
            EW_RESERVE(&heap, &context->particles, context->particles.count + 1, nullptr);
    }
    if (context->stores_particles && context->result == EW_OK) {
        context->particles.items[context->particles.count++] = *particle;
    }
}

static void print_escaped(FILE *file, const char *text) {
    for (; *text; text++) {
        fputs(*text == '"' ? "\"\"" : (const char[]){*text, '\0'}, file);
    }
}

/* The name is quoted if CSV requires it, and prefixed with an apostrophe if a spreadsheet would
 * evaluate it as a formula. */
static void print_name(FILE *file, const ew_scene_effect *effect, uint32_t copy, uint32_t layer) {
    const char *layer_name =
        effect->particles->layer_count > 1 ? effect->particles->layers[layer].name : "";
    const char *quote =
        strpbrk(effect->name, ",\"\r\n") || strpbrk(layer_name, ",\"\r\n") ? "\"" : "";
    fprintf(file, "%s%s", quote, strspn(effect->name, "=+-@\t\r") > 0 ? "'" : "");
    print_escaped(file, effect->name);
    if (effect->copies.count > 1) {
        fprintf(file, "[%u]", copy);
    }
    fputs(*layer_name ? "." : "", file);
    print_escaped(file, layer_name);
    fputs(quote, file);
}

static ew_result write_rows(const dump_context *context, const host_atomic_file *output,
                            ew_error *error) {
    FILE *file = fopen(output->temporary_path, "w");
    if (file) {
        fputs("effect,id,age,x,y,z,vx,vy,vz\n", file);
        for (size_t i = 0; i < context->particles.count; i++) {
            const ew_particle *particle = &context->particles.items[i];
            const emitter_owner owner = context->owners.items[particle->emitter.index];
            print_name(file, &context->state->effects[owner.effect], owner.copy, particle->layer);
            fprintf(file, ",%" PRIu64 ",%.9g,%.17g,%.17g,%.17g,%.17g,%.17g,%.17g\n", particle->id,
                    particle->age, particle->position.x, particle->position.y, particle->position.z,
                    particle->velocity.x, particle->velocity.y, particle->velocity.z);
        }
        const bool has_failed = ferror(file);
        if (fclose(file) == 0 && !has_failed) {
            return EW_OK;
        }
    }
    return EW_FAIL(error, HOST_ERROR_SYSTEM, "cannot write '%s': %s", output->name,
                   strerror(errno));
}

static ew_result dump_particles(dump_context *context, host_render_session *session,
                                const char *csv_path, ew_error *error) {
    ew_frame frame;
    EW_TRY(index_emitters(context, session->player, error));
    const ew_result publish_result = ew_world_publish(session->world, &frame);
    EW_TRY(publish_result == EW_OK
               ? EW_OK
               : EW_FAIL(error, publish_result, "%s", ew_world_error(session->world)));
    const ew_result read_result =
        host_read_particles(session->device, session->world, frame, visit_particle, context, error);
    ew_frame_release(session->world, frame);
    EW_TRY(read_result);
    if (!csv_path || context->result != EW_OK) {
        return context->result == EW_OK ? EW_OK : ew_out_of_memory(error);
    }
    host_sort_particles(context->particles.items, context->particles.count);
    host_atomic_file output;
    EW_TRY(host_atomic_file_begin(&output, csv_path, error));
    return host_atomic_file_end(&output, write_rows(context, &output, error), error);
}

ew_result cli_count_particles(host_render_session *session, const char *csv_path,
                              cli_particle_counts *counts, ew_error *error) {
    dump_context context = {.state = ew_scene_at(session->scene->scene, session->record.time),
                            .counts = counts,
                            .stores_particles = csv_path != nullptr};
    const ew_result result = dump_particles(&context, session, csv_path, error);
    ew_free(&heap, context.owners.items);
    ew_free(&heap, context.particles.items);
    return result;
}
