! Every call of the Fortran module, on a cube whose answers are known.
program fortran_test
  use, intrinsic :: iso_fortran_env, only: int64, real32, real64
  use normalis
  implicit none

  integer, target :: quads(4, 6) = reshape([1, 3, 4, 2, 5, 6, 8, 7, 1, 2, 6, 5, &
                                            3, 7, 8, 4, 1, 5, 7, 3, 2, 4, 8, 6], [4, 6])
  real(real64), target :: xyz(3, 8), normals(3, 8)
  real(real64) :: wanted(3, 8)
  type(nrm_mesh) :: cube
  type(nrm_report) :: report
  integer :: node

  do node = 1, 8
    xyz(:, node) = 2 * ibits(node - 1, [0, 1, 2], 1) - 1
  end do
  wanted = xyz / sqrt(3d0)
  cube = nrm_faces(quads, 8)

  call layouts
  call connectivity
  call options_and_plans
  call solvers
  call derivatives
  call errors

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  subroutine run(status)
    integer, intent(in) :: status
    call expect(status == NRM_OK, nrm_message(status))
  end subroutine

  subroutine refused(status, words)
    integer, intent(in) :: status
    character(*), intent(in) :: words
    call expect(index(nrm_message(status, report), words) > 0, nrm_message(status, report))
  end subroutine

  ! Clears the normals, so that the next call cannot pass by writing nothing.
  subroutine normals_are(right, what)
    real(real64), intent(in) :: right(3, 8)
    character(*), intent(in) :: what
    call expect(all(abs(normals - right) < 1d-6), what)
    normals = 9
  end subroutine

  subroutine layouts
    real(real32), target :: x(8), y(8), z(8), single(0:2, -3:4)
    real(real64), target :: records(7, 16), apart(8, 3)
    call run(nrm_normals(cube, nrm_view(xyz), nrm_view(normals)))
    call normals_are(wanted, "xyz(3, n)")

    x = real(xyz(1, :)); y = real(xyz(2, :)); z = real(xyz(3, :))
    call run(nrm_normals(cube, nrm_view(x, y, z), nrm_view(single)))
    normals = single
    call normals_are(wanted, "separate arrays, single precision and other bounds")

    call run(nrm_normals(cube, nrm_view(xyz), nrm_view(apart(:, 1), apart(:, 2), apart(:, 3))))
    normals = transpose(apart)
    call normals_are(wanted, "columns of xyz(n, 3)")

    records = 7
    associate (positions => nrm_view(records(1:3, ::2)))
      records(1:3, ::2) = xyz ! after the view was made, so it cannot be a copy
      call run(nrm_normals(cube, positions, nrm_view(records(5:7, ::2))))
    end associate
    normals = records(5:7, ::2)
    call normals_are(wanted, "sections")
    call expect(count(abs(records - 7) > 0) == 48, "the gaps in sections")
  end subroutine

  subroutine connectivity
    integer(int64), target :: wide(4, 6)
    integer, target :: indices(26), offsets(8)
    real(real64), target :: faces(3, 7)
    wide = quads
    call run(nrm_normals(nrm_faces(wide, 8), nrm_view(xyz), nrm_view(normals)))
    call normals_are(wanted, "64-bit indices")

    indices = [quads(:, :5), 2, 4, 8, 2, 8, 6]
    offsets = [1, 5, 9, 13, 17, 21, 24, 27]
    call run(nrm_normals(nrm_polygons(indices, offsets, 8), nrm_view(xyz), nrm_view(normals), &
                         nrm_options(weight=NRM_WEIGHT_ANGLE)))
    call normals_are(wanted, "polygons under angle weights")
    call run(nrm_face_normals(nrm_polygons(indices, offsets, 8), nrm_view(xyz), nrm_view(faces)))
    call expect(all(abs([faces(:, 1), faces(:, 7)] - [0, 0, -1, 1, 0, 0]) < 1d-12), "face normals")
    call refused(nrm_normals(nrm_polygons(indices(:25), offsets, 8), nrm_view(xyz), &
                             nrm_view(normals), report=report), "indices")
    call run(nrm_normals(nrm_faces(quads(:, :0), 0), nrm_view(xyz(:, :0)), nrm_view(faces(:, :0))))
  end subroutine

  subroutine options_and_plans
    type(nrm_plan) :: plan
    call run(nrm_plan_create(cube, plan, nrm_options(clockwise=.true., unnormalized=.true.)))
    call run(nrm_plan_normals(plan, nrm_view(xyz), nrm_view(normals)))
    call normals_are(-xyz, "a plan's options")
    call run(nrm_plan_create(nrm_faces(quads(:, :1), 8), plan, nrm_options(fallback=[1, 2, 3])))
    call run(nrm_plan_normals(plan, nrm_view(xyz), nrm_view(normals), report))
    call expect(report%undefined == 4 .and. all(nint(normals(:, 8)) == [1, 2, 3]), "the fallback")
    call refused(nrm_plan_normals(plan, nrm_view(xyz(:, :7)), nrm_view(normals), report), "fewer")
    call nrm_plan_destroy(plan)
    call refused(nrm_plan_normals(plan, nrm_view(xyz), nrm_view(normals), report), "null")
  end subroutine

  subroutine solvers
    real(real64), target :: sums(4, 8), others(4, 8), areas(8)
    integer, allocatable :: used(:)
    type(nrm_plan) :: plan
    call run(nrm_accumulate(nrm_faces(quads(:, :3), 8), nrm_view(xyz), nrm_view(sums)))
    call run(nrm_plan_create(nrm_faces(quads(:, 4:), 8), plan))
    call run(nrm_plan_accumulate(plan, nrm_view(xyz), nrm_view(others)))
    call nrm_plan_destroy(plan)
    sums = sums + others
    call run(nrm_finish(nrm_view(sums), nrm_view(normals)))
    call normals_are(wanted, "sums of two parts")

    call run(nrm_used_vertices(nrm_faces(quads(:, :1), 8), used))
    call expect(size(used) == 4 .and. all(used == quads(:, 1)), "used vertices")
    call run(nrm_finish(nrm_view(sums), nrm_view(normals), only=used))
    call normals_are(merge(wanted, 9d0, spread(xyz(3, :) < 0, 1, 3)), "finishing a list")
    call run(nrm_normals(nrm_faces(quads(:, :1), 8), nrm_view(xyz), nrm_view(normals), &
                         nrm_options(skip_unused=.true.)))
    call expect(all(nint(normals(3, :)) == [-1, -1, -1, -1, 9, 9, 9, 9]), "a sparse surface")

    call run(nrm_nodal_areas(cube, nrm_view(xyz), nrm_view(areas)))
    call expect(all(abs(areas - 3) < 1d-12), "nodal areas")
    call refused(nrm_nodal_areas(cube, nrm_view(xyz), nrm_view(sums(1, :)), report=report), &
                 "contiguous")
    call refused(nrm_accumulate(cube, nrm_view(xyz), nrm_view(normals), report=report), "(4, n)")
  end subroutine

  ! A turn about z turns the normals alike.
  subroutine derivatives
    real(real64), parameter :: turn(3, 3) = reshape([0, 1, 0, -1, 0, 0, 0, 0, 0], [3, 3])
    real(real64), target :: motion(3, 8), change(3, 8), faces(3, 6), face_change(3, 6)
    motion = matmul(turn, xyz)
    call run(nrm_normals_jvp(cube, nrm_view(xyz), nrm_view(motion), nrm_view(change)))
    call expect(all(abs(change - matmul(turn, wanted)) < 1d-12), "jvp of vertex normals")
    call run(nrm_normals_vjp(cube, nrm_view(xyz), nrm_view(change), nrm_view(normals)))
    call expect(abs(sum(normals * motion) - sum(change**2)) < 1d-12, "vjp of vertex normals")

    call run(nrm_face_normals(cube, nrm_view(xyz), nrm_view(faces)))
    call run(nrm_face_normals_jvp(cube, nrm_view(xyz), nrm_view(motion), nrm_view(face_change)))
    call expect(all(abs(face_change - matmul(turn, faces)) < 1d-12), "jvp of face normals")
    call run(nrm_face_normals_vjp(cube, nrm_view(xyz), nrm_view(face_change), nrm_view(normals)))
    call expect(abs(sum(normals * motion) - 4) < 1d-12, "vjp of face normals")
  end subroutine

  subroutine errors
    real(real64), target :: turned(8, 3)
    integer, target :: from_zero(4, 6)
    normals = 9
    turned = transpose(xyz)
    call refused(nrm_normals(cube, nrm_view(turned), nrm_view(normals), report=report), "(3, n)")
    call refused(nrm_normals(cube, nrm_view(xyz(:2, :)), nrm_view(normals), report=report), &
                 "(3, n)")
    call refused(nrm_normals(cube, nrm_view(xyz), nrm_view(normals(:, 2:)), report=report), "fewer")
    call refused(nrm_normals(cube, nrm_view(xyz(:, 8:1:-1)), nrm_view(normals), report=report), &
                 "backwards")
    call refused(nrm_normals(cube, nrm_view(xyz(1, :), xyz(2, :), turned(:, 3)), &
                             nrm_view(normals), report=report), "stride")
    from_zero = quads
    from_zero(2, 3) = 0
    call refused(nrm_normals(nrm_faces(from_zero, 8), nrm_view(xyz), nrm_view(normals), &
                             report=report), "does not have (number 3 has 0)")
    call expect(all(nint(normals) == 9), "an error wrote normals")
  end subroutine
end program
