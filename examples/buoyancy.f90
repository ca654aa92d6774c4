! Archimedes' principle: the pressure on a sunken box adds up to the weight of the displaced water.
program buoyancy
  use, intrinsic :: iso_fortran_env, only: real64
  use normalis
  implicit none

  real(real64), parameter :: water = 9810 ! newtons per cubic metre
  integer, target :: quads(4, 6) = reshape([1, 3, 4, 2, 5, 6, 8, 7, 1, 2, 6, 5, &
                                            3, 7, 8, 4, 1, 5, 7, 3, 2, 4, 8, 6], [4, 6])
  real(real64), target :: xyz(3, 8), area_vectors(3, 8)
  real(real64) :: lift(3)
  type(nrm_plan) :: plan
  type(nrm_report) :: report
  integer :: status, step, node

  ! Unnormalised, the normals are nodal area vectors.
  status = nrm_plan_create(nrm_faces(quads, 8), plan, nrm_options(unnormalized=.true.), report)
  if (status /= NRM_OK) error stop nrm_message(status, report)

  do step = 1, 3 ! the box is 2 by 3 by `step` metres, with its floor 10 metres down
    do node = 1, 8
      xyz(:, node) = [2, 3, step] * ibits(node - 1, [0, 1, 2], 1) - [0, 0, 10]
    end do
    status = nrm_plan_normals(plan, nrm_view(xyz), nrm_view(area_vectors), report)
    if (status /= NRM_OK) error stop nrm_message(status, report)

    lift = matmul(area_vectors, water * xyz(3, :))
    print '(i0, " m^3: ", 3f11.1, " N")', 6 * step, lift
    if (norm2(lift - water * [0, 0, 6 * step]) > 1d-6) error stop "the lift is wrong"
  end do
  call nrm_plan_destroy(plan)
end program
