// A three.js user's page.
import { Effects } from 'emberwake/three';
import * as THREE from 'three/webgpu';

const renderer = new THREE.WebGPURenderer({ antialias: true });
renderer.setSize(innerWidth, innerHeight);
renderer.toneMapping = THREE.AgXToneMapping;
document.body.append(renderer.domElement);
const scene = new THREE.Scene();
scene.background = new THREE.Color(0x101828);
const camera = new THREE.PerspectiveCamera(40, innerWidth / innerHeight, 0.1, 1000);
camera.position.set(-9, 2, 10);
camera.lookAt(-5, 0, 0);
const material = new THREE.MeshStandardMaterial({ color: 0x8890a0, roughness: 0.5 });
const jet = new THREE.Mesh(new THREE.CylinderGeometry(0.42, 0.6, 8, 32).rotateZ(Math.PI / 2), material);
jet.add(new THREE.Mesh(new THREE.BoxGeometry(2, 0.08, 6).translate(-2.5, 0, 0), material));
scene.add(jet, new THREE.HemisphereLight(0xa0b0ff, 0x202020, 0.6));

const effects = await Effects.create(renderer, scene);
effects.attach(jet, { type: 'plume', preset: 'afterburner', position: [-4, 0, 0], direction: [-1, 0, 0] });

effects.update(1);
renderer.render(scene, camera);
document.title = 'drawn';
